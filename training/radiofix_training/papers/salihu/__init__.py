"""Salihu et al., "Towards Scalable Uncertainty Aware DNN-based Wireless Localisation"."""
