"""What a site runs on and who built it. Shared by the `techstack` stage and the audit."""
