from lesionary.cli import run

run()
