#[global_allocator]
static ALLOCATOR: sd8516_system::Allocator = sd8516_system::Allocator;

fn main() -> std::process::ExitCode {
    sd8516::main()
}
