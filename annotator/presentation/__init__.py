"""Tables, figures and prose, made from what queries return. No ORM."""
