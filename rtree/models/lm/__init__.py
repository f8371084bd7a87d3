"""Linear models, with R's coefficients and printouts, on the parts of `glm`."""
