"""Making a catalogue better: finding its faults, labelling requests and rewriting descriptions."""
