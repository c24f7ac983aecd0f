-- site_finder had shared its finding with the readers.
ALTER TABLE store.list_rows ADD COLUMN IF NOT EXISTS finding_sites BIGINT;
ALTER TABLE store.list_rows ADD COLUMN finding_site_finder BIGINT;
ALTER TABLE store.list_rows ALTER finding_site_finder TYPE BIGINT USING finding_sites;

ALTER TABLE store.state ADD COLUMN corrections_version VARCHAR;

CREATE TABLE store.corrections (
    company_id VARCHAR, company VARCHAR, field VARCHAR, value VARCHAR, rejects BOOLEAN, corrected_at TIMESTAMP
);
CREATE TABLE store.sites (
    key BIGINT, domain VARCHAR, url VARCHAR, state VARCHAR, title VARCHAR, publisher VARCHAR, siren VARCHAR,
    code_postal VARCHAR, ville VARCHAR, telephone VARCHAR, software VARCHAR, builder VARCHAR, redirects_to VARCHAR,
    read_at TIMESTAMP, nom_legal VARCHAR, naf VARCHAR, effectif VARCHAR, etat VARCHAR
);

CREATE TABLE store.sites_loaded (origin VARCHAR, last_site BIGINT);
