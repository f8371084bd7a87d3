"""caret's `train`: a learner's setting chosen by resampling, and the fit with that setting."""
