"""What a rebuild knows about a site: sessions, counts, text and links."""
