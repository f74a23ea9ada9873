from upcard_sim.cli.main import main

main(prog_name="upcard-sim")
