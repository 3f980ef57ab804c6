"""The broker, the serial peer and the web client, which both the tests and the benchmarks use."""
