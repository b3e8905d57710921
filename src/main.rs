fn main() -> std::process::ExitCode {
    sd8516::main()
}
