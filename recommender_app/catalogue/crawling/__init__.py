"""The parts of a crawl. `catalogue.crawler` puts them together."""
