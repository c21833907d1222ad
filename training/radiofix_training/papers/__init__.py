"""The experiments of Salihu et al. and Li et al."""
