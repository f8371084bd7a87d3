"""Quinlan's C4.5, release 8, with the trees and predictions of Weka's J48."""
