"""Everything offline: importing and simulating surveys, training and evaluation."""
