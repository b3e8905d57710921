mod debugging;
mod instructions;
mod random_programs;
mod running;
mod support;
