"""Draw trees and tables with matplotlib. Nothing here receives a fit."""
