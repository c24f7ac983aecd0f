CREATE TABLE store.sites (
    key BIGINT, domain VARCHAR, url VARCHAR, state VARCHAR, title VARCHAR, publisher VARCHAR, siren VARCHAR,
    code_postal VARCHAR, ville VARCHAR, telephone VARCHAR, software VARCHAR, builder VARCHAR, redirects_to VARCHAR,
    read_at TIMESTAMP
);

CREATE TABLE store.sites_loaded (origin VARCHAR, last_site BIGINT);
