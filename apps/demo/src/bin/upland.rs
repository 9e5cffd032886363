//! Walk in any heightmap or elevation survey.

fn main() -> std::process::ExitCode {
    upland_demo::run()
}
