from edge_tracker.cli import main

main(prog_name="edge-tracker")
