//! Promela's preprocessor and parser.
