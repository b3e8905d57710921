//! Finds the tests that a path stands for.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use sd8516_driver::Folder;

use super::case::{Case, INPUT_EXTENSION, beside};

const TESTS_FOLDER: &str = "tests";

pub fn cases(path: &Path) -> Result<Vec<Case>> {
    let unreadable = || format!("cannot read {}", path.display());
    if !path.metadata().with_context(unreadable)?.is_dir() {
        return Ok(vec![case(path)?]);
    }
    let is_project = Folder::is_project(path);
    let has_tests = path.join(TESTS_FOLDER).is_dir();
    if (is_project || has_tests) && !Folder::read(path)?.sources.is_empty() {
        let whole = Case { path: path.to_owned(), files: vec![path.to_owned()], input: None };
        return if has_tests { cases_in(&path.join(TESTS_FOLDER)) } else { Ok(vec![whole]) };
    }
    cases_in(path)
}

fn cases_in(folder: &Path) -> Result<Vec<Case>> {
    let mut found = Vec::new();
    for entry in Folder::entries(folder)? {
        let is_own_input = is_input(&entry) && source_beside(&entry)?.is_none();
        if entry.is_dir() && !entry.is_symlink() || Folder::is_source(&entry) || is_own_input {
            found.extend(cases(&entry)?);
        }
    }
    Ok(found)
}

fn is_input(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(INPUT_EXTENSION))
}

fn source_beside(input: &Path) -> Result<Option<PathBuf>> {
    Folder::SOURCE_EXTENSIONS
        .iter()
        .find_map(|extension| beside(input, extension).transpose())
        .transpose()
}

fn case(path: &Path) -> Result<Case> {
    let project = project_of(path);
    if !is_input(path) {
        let mut files = vec![path.to_owned()];
        if let Some(project) = project {
            files.extend(Folder::read(&project)?.assets);
        }
        let input = beside(path, INPUT_EXTENSION)?;
        return Ok(Case { path: path.to_owned(), files, input });
    }
    if let Some(source) = source_beside(path)? {
        return case(&source);
    }
    let project = project.unwrap_or_else(|| folder_of(path).to_owned());
    Ok(Case { path: path.to_owned(), files: vec![project], input: Some(path.to_owned()) })
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| *folder != Path::new("")).unwrap_or(".".as_ref())
}

/// The project in whose tests folder `test` lies.
fn project_of(test: &Path) -> Option<PathBuf> {
    let above = |test: &Path| {
        let tests = test.ancestors().find(|folder| folder.ends_with(TESTS_FOLDER))?;
        Some(folder_of(tests).to_owned())
    };
    // The path as it was given makes shorter messages.
    let folder = above(test).or_else(|| above(&test.canonicalize().ok()?))?;
    Folder::read(&folder).is_ok_and(|found| !found.sources.is_empty()).then_some(folder)
}
