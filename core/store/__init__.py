"""What is kept between runs: the journal, the files of each run and the DuckDB database."""
