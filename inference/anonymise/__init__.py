"""Keep the ultrasound beam, and let no text through."""
