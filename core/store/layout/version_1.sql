-- No keys or indexes: DuckDB holds them in memory, and rows arrive in the order in which they are looked up.
CREATE SCHEMA store;

CREATE TABLE store.state (schema_version INTEGER, views_hash VARCHAR, last_finding BIGINT);
INSERT INTO store.state VALUES (1, NULL, 0);

CREATE TABLE store.batches (run_number INTEGER, batch INTEGER);

-- Its other columns follow the stages.
CREATE TABLE store.list_rows (run_number INTEGER, list_row INTEGER, company_id VARCHAR);

CREATE TABLE store.findings (
    finding BIGINT, run_number INTEGER, decided_at TIMESTAMP, cells VARCHAR, inconclusive VARCHAR
);

CREATE TABLE store.facts (
    finding BIGINT, stage VARCHAR, ordinal INTEGER, kind VARCHAR, value VARCHAR, accepted BOOLEAN, note VARCHAR,
    url VARCHAR, http_status INTEGER, matched_text VARCHAR, observed_at TIMESTAMP
);

-- A job that is resumed has several attempts under one run ID.
CREATE TABLE store.attempts (
    run_id VARCHAR, run_number INTEGER, kind VARCHAR, name VARCHAR, status VARCHAR, error VARCHAR,
    started_at TIMESTAMP, finished_at TIMESTAMP, code_version VARCHAR, stages VARCHAR[],
    row_count BIGINT, rows_finished BIGINT,
    input_path VARCHAR, input_hash VARCHAR, output_path VARCHAR, output_hash VARCHAR,
    settings MAP(VARCHAR, VARCHAR), source_dates MAP(VARCHAR, VARCHAR),
    reasons STRUCT(stage VARCHAR, reason VARCHAR, row_count BIGINT)[], filled MAP(VARCHAR, BIGINT),
    traffic MAP(VARCHAR, MAP(VARCHAR, BIGINT)), notices VARCHAR[], details MAP(VARCHAR, VARCHAR)
);
