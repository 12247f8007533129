"""`python -m qae_cli`, for launchers that want a module."""

from qae_cli.app import main

if __name__ == "__main__":
    main()
