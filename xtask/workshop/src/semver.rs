//! The public API against that of a revision, by cargo-semver-checks.
//!
//! The tool sees one crate at a time. So it takes a type that has moved to another crate, and is re-exported, for one
//! that has gone. Each such type is taken out of the old crate's API here, and checked against its new home instead.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use crate::commands::{cargo, output, run, target};
use crate::root;

/// What the tool itself would give rustdoc.
const RUSTDOC_FLAGS: &str =
    "-Z unstable-options --document-private-items --document-hidden-items --output-format=json --cap-lints=allow";

pub(crate) fn check(revision: &str) -> Result<()> {
    output(&mut cargo("semver-checks --version"))
        .context("cargo-semver-checks is missing: install it with `cargo install --locked cargo-semver-checks`")?;
    let folder = target().join("semver");
    let old_source = folder.join("source");
    export(revision, &old_source)?;
    let old_apis = document(&old_source, &folder, "old")?;
    let new_apis = document(root(), &folder, "new")?;

    let mut broken = Vec::new();
    for name in published(&old_source)? {
        let mut old = Api::read(&old_apis, &name)?;
        let moves = old.take_moved(&Api::read(&new_apis, &name)?);
        let parts = moves.iter().map(|moved| (format!("{}, from {name}", moved.name), &moved.home, old.only(moved)));
        for (title, home, api) in [(name.clone(), &name, old.clone())].into_iter().chain(parts) {
            println!("{title}");
            let baseline = folder.join("baseline.json");
            fs::write(&baseline, api.0.to_string())?;
            let mut tool = cargo("semver-checks --release-type minor --baseline-rustdoc");
            tool.arg(baseline).arg("--current-rustdoc").arg(new_apis.join(format!("{home}.json")));
            broken.extend(run(&mut tool).is_err().then_some(title));
        }
    }
    ensure!(broken.is_empty(), "the API of {revision} is broken in: {}", broken.join("; "));
    println!("The API of {revision} is whole.");
    Ok(())
}

/// Makes `folder` hold the files of a revision.
fn export(revision: &str, folder: &Path) -> Result<()> {
    _ = fs::remove_dir_all(folder);
    fs::create_dir_all(folder)?;
    let archive = folder.with_extension("tar");
    run(Command::new("git")
        .current_dir(root())
        .args(["archive", "-o"])
        .arg(&archive)
        .args(["--end-of-options", revision]))?;
    // Files get the time of now, or cargo would take another revision's results for theirs.
    run(Command::new("tar").arg("-xmf").arg(archive).current_dir(folder))
}

/// Has rustdoc describe each crate of a workspace. Returns the folder of the results.
fn document(workspace: &Path, folder: &Path, name: &str) -> Result<PathBuf> {
    let mut rustdoc = cargo("doc --workspace --lib --no-deps --locked --target-dir");
    run(rustdoc.arg(folder).current_dir(workspace).env("RUSTC_BOOTSTRAP", "1").env("RUSTDOCFLAGS", RUSTDOC_FLAGS))?;
    let results = folder.join(name);
    _ = fs::remove_dir_all(&results);
    fs::rename(folder.join("doc"), &results)?;
    Ok(results)
}

/// The names, with underscores, of the libraries that a workspace offers.
fn published(workspace: &Path) -> Result<Vec<String>> {
    let metadata = output(cargo("metadata --no-deps --format-version=1").current_dir(workspace))?;
    let metadata: Value = serde_json::from_str(&metadata)?;
    let packages = list(&metadata["packages"]).iter().filter(|package| package["publish"].is_null());
    let libraries = packages.flat_map(|package| list(&package["targets"])).filter(|built| built["kind"][0] == "lib");
    Ok(libraries.filter_map(|library| library["name"].as_str().map(String::from)).collect())
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// Rustdoc's JSON for one crate.
#[derive(Clone)]
struct Api(Value);

/// An item that is now another crate's, which must offer it at its root.
struct Moved {
    name: String,
    home: String,
    /// The id of its old definition, or of the `use` that offered it.
    id: Value,
}

impl Api {
    fn read(folder: &Path, name: &str) -> Result<Self> {
        let bytes = fs::read(folder.join(format!("{name}.json"))).with_context(|| format!("{name} has gone"))?;
        Ok(Self(serde_json::from_slice(&bytes)?))
    }

    fn item(&self, id: &Value) -> &Value {
        &self.0["index"][id.to_string()]
    }

    /// The name under which its module offers an item.
    fn name(&self, id: &Value) -> &Value {
        let item = self.item(id);
        item["inner"].get("use").map_or(&item["name"], |import| &import["name"])
    }

    /// The crate that defines an item, or what it imports, unless that is this one.
    fn foreign_home(&self, id: &Value) -> Option<&str> {
        let definition = &self.0["paths"][self.item(id)["inner"].get("use")?["id"].to_string()];
        definition["path"][0].as_str().filter(|_| definition["crate_id"] != 0)
    }

    fn public_items(&self, module: &Value) -> impl Iterator<Item = &Value> {
        let items = list(&self.item(module)["inner"]["module"]["items"]);
        items.iter().filter(|id| self.item(id)["visibility"] == "public")
    }

    /// Takes out each item of its own that `new` offers in the same place, but from another crate.
    fn take_moved(&mut self, new: &Self) -> Vec<Moved> {
        let mut moves = Vec::new();
        let mut modules = vec![[self.0["root"].clone(), new.0["root"].clone()]];
        while let Some([old_module, new_module]) = modules.pop() {
            for id in self.public_items(&old_module).filter(|id| self.foreign_home(id).is_none()) {
                let name = self.name(id);
                let Some(new_id) = new.public_items(&new_module).find(|id| new.name(id) == name) else { continue };
                match (new.foreign_home(new_id), name.as_str()) {
                    (Some(home), Some(name)) => {
                        moves.push(Moved { name: name.into(), home: home.into(), id: id.clone() })
                    }
                    _ => modules.push([id.clone(), new_id.clone()]),
                }
            }
        }
        moves.iter().for_each(|moved| self.0["index"][moved.id.to_string()]["visibility"] = json!("crate"));
        moves
    }

    /// As if its crate had been the item's new home, and had offered nothing else.
    fn only(&self, moved: &Moved) -> Self {
        let mut api = self.clone();
        api.0["index"][moved.id.to_string()]["visibility"] = json!("public");
        let root = &mut api.0["index"][self.0["root"].to_string()];
        root["name"] = json!(moved.home);
        root["inner"]["module"]["items"] = json!([moved.id]);
        api
    }
}
