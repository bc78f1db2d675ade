"""The parts of bench_doors.py, and the clients that it shares with the other benchmarks of the service."""
