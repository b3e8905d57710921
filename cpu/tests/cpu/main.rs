mod random_programs;
