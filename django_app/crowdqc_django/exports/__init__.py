"""Labels, votes and differences as files, written in pieces so that memory stays bounded."""
