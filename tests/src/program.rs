//! The `upland` program, built where the tests can find it.

fn main() -> std::process::ExitCode {
    upland_demo::run()
}
