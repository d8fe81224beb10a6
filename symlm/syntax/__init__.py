"""Text to syntax trees and back. Nothing here knows what a name means."""
