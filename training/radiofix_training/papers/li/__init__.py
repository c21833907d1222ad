"""Li et al., "Uncertainty Propagation in Neural Network Enabled Multi-Channel Optimisation"."""
