//! placeholder
#[derive(Clone, clap::ValueEnum)]
pub(crate) enum Suite {
    A,
}
pub(crate) fn run(_: &[Suite]) -> anyhow::Result<()> {
    Ok(())
}
