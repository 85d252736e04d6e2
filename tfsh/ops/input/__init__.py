"""Input: datasets and their iterators, queues and readers, files, and the parsing of records."""
