//! The notices that a program's crates ask to be passed on.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use crate::Error;
use crate::metadata::Package;

/// What a licence file has in its name.
const WORDS: [&str; 7] = ["LICENSE", "LICENCE", "COPYING", "COPYRIGHT", "NOTICE", "OFL", "UFL"];

/// It is in every program, and in no list of cargo's.
const STANDARD_LIBRARY: &str = "== The Rust standard library: MIT OR Apache-2.0\nBy The Rust Project Developers\nhttps://github.com/rust-lang/rust\n";

pub(crate) fn gather<'a>(packages: impl Iterator<Item = &'a Package>) -> Result<String, Error> {
    let mut text = String::from(STANDARD_LIBRARY);
    // Most crates share one text of the Apache licence, which need appear only once.
    let mut first_with: HashMap<String, &str> = HashMap::new();
    for package in packages {
        let licence = package.license.as_deref().unwrap_or("no licence is named");
        text += &format!("\n== {} {}: {licence}\n", package.name, package.version);
        if !package.authors.is_empty() {
            text += &format!("By {}\n", package.authors.join(", "));
        }
        text.extend(package.repository.iter().map(|address| format!("{address}\n")));
        for path in files(package) {
            let name = path.file_name().unwrap_or_default().display();
            let words = read(&path)?;
            match first_with.get(&words) {
                Some(first) => text += &format!("{name} is as given above, for {first}.\n"),
                None => {
                    text += &format!("\n-- {name}\n{words}\n");
                    first_with.insert(words, &package.name);
                }
            }
        }
    }
    Ok(text)
}

/// On Windows, git checks a link out as a file that holds only the path that it leads to.
fn read(path: &Path) -> Result<String, Error> {
    let text_of = |path: &Path| std::fs::read(path).map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    let text = text_of(path).map_err(Error::in_file(path))?;
    let linked = path.with_file_name("").join(&text);
    let is_link = text.starts_with("../") && linked.file_name() == path.file_name();
    if is_link { text_of(&linked).map_err(Error::in_file(&linked)) } else { Ok(text) }
}

fn files(package: &Package) -> BTreeSet<PathBuf> {
    let inside = |folder: &Path| folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
    let is_licence = |path: &PathBuf| {
        let name = path.file_name().unwrap_or_default().to_string_lossy().to_uppercase();
        WORDS.iter().any(|word| name.contains(word)) && !name.ends_with(".RS")
    };
    let folder = package.manifest_path.with_file_name("");
    let mut paths: BTreeSet<PathBuf> = inside(&folder).filter(is_licence).collect();
    let folders: Vec<PathBuf> = paths.iter().flat_map(|path| inside(path)).collect();
    paths.extend(folders);
    // egui's fonts have theirs beside them, some named only for the font.
    paths.extend(inside(&folder.join("fonts")).filter(|path| path.extension().is_some_and(|ending| ending == "txt")));
    paths.extend(package.license_file.iter().map(|name| folder.join(name)));
    paths.retain(|path| path.is_file());
    paths
}
