"""The tables and queries of the board, capsules and fleets."""
