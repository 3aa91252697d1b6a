"""Worksheets: judgement that exact matching cannot give. A review never changes a verdict or the gate."""
