//! placeholder
pub(crate) fn render(_: &[std::path::PathBuf]) -> anyhow::Result<()> {
    Ok(())
}
