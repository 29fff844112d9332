"""What a notebook is made of: masters, the roles of cells, and their syntax."""
