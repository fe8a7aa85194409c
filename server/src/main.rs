fn main() -> std::process::ExitCode {
    // SAFETY: this is the first statement of `main`, so no other thread exists.
    #[expect(unsafe_code)]
    unsafe {
        sandbox::init_process();
    }
    switchback::cli::main()
}
