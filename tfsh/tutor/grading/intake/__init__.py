"""From the files that a class sent in, loose or in a school's zip, to the work of each student."""
