"""Files and Label Studio data, in and out."""
