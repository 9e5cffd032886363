//! Building for Windows on Linux, with MinGW, and running the result under Wine.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::commands::{output, run, target};
use crate::system;

/// What is built for.
pub const TARGET: &str = "x86_64-pc-windows-gnu";

/// Rust's standard library calls one function that Wine 8 lacks.
const PROCESS_PRNG: &str = "#include <windows.h>
BOOLEAN NTAPI SystemFunction036(PVOID, ULONG);
__declspec(dllexport) BOOL WINAPI ProcessPrng(PBYTE data, SIZE_T size) { return SystemFunction036(data, size); }
";

/// Variables to set for a command.
pub type Environment = Vec<(&'static str, OsString)>;

/// Installs what cargo needs to build for [`TARGET`].
pub fn install_compiler() -> Result<()> {
    ensure!(cfg!(target_os = "linux"), "this is for Linux: on Windows, use cargo as it is");
    system::require(&[system::MINGW])?;
    let sysroot = PathBuf::from(output(Command::new("rustc").args(["--print", "sysroot"]))?.trim());
    if !sysroot.join("lib/rustlib").join(TARGET).is_dir() {
        run(Command::new("rustup").args(["target", "add", TARGET]))
            .with_context(|| format!("Rust's standard library for {TARGET} is needed"))?;
    }
    Ok(())
}

/// Installs Wine, and gives it a Windows of its own under `target`. Cargo then runs programs and tests in it.
pub fn wine() -> Result<Environment> {
    install_compiler()?;
    system::require(&[system::WINE, system::OPENGL, system::WINDOWS, system::TESTING])?;
    let prefix = target().join("wine");
    let environment: Environment = vec![
        ("WINEPREFIX", prefix.clone().into()),
        ("WINEDEBUG", "-all".into()),
        // It would offer to download .NET and a browser.
        ("WINEDLLOVERRIDES", "mscoree,mshtml=".into()),
        ("CARGO_TARGET_X86_64_PC_WINDOWS_GNU_RUNNER", "wine".into()),
    ];
    let source = prefix.join("process-prng.c");
    let ready = prefix.join("ready");
    if !ready.exists() {
        std::fs::create_dir_all(&prefix)?;
        run(on_own_display("wineboot").arg("--init").envs(environment.clone()))?;
        std::fs::write(&source, PROCESS_PRNG)?;
        let library = prefix.join("drive_c/windows/system32/bcryptprimitives.dll");
        run(Command::new("x86_64-w64-mingw32-gcc").args(["-shared", "-o"]).args([library, source]).arg("-ladvapi32"))?;
        std::fs::write(&ready, "").with_context(|| ready.display().to_string())?;
    }
    Ok(environment)
}

/// A program that is run with an X server of its own.
pub fn on_own_display(program: impl AsRef<Path>) -> Command {
    let mut command = Command::new("xvfb-run");
    command.args(["--auto-servernum", "--server-args=-screen 0 1280x800x24"]).arg(program.as_ref());
    command
}
