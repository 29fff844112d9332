"""What students import: data sets, algorithms, plots and checks."""
