//! Opens the folders among a build's inputs, and converts the assets that it finds.

use std::path::{Path, PathBuf};

use sd8516_assets::{self as assets, ASSEMBLY_HEADER, C_HEADER, Converted};
use sd8516_cfront as cfront;
use sd8516_diagnostics::Span;

use crate::folder::ASSET_FOLDER;
use crate::input::{Input, Kind, Language};
use crate::{Build, Error, Folder, Result, editor, files, library};

impl Input {
    pub fn is_only_assets(&self) -> bool {
        assets::is_asset(&self.path) || Folder::is_for_assets(&self.path)
    }
}

impl Build<'_> {
    /// Gives a project's editor the headers, as each build of it does.
    pub fn prepare_editor(&mut self, project: &Path) -> Result<()> {
        self.take_assets(&[Input::new(project)]).map(drop)
    }

    /// Returns the inputs that are code, and the others converted. The code can then include their headers.
    pub(crate) fn take_assets(
        &mut self,
        inputs: &[Input],
    ) -> Result<(Vec<Input>, Option<Converted>)> {
        let (mut code, mut paths, mut projects) = (Vec::new(), Vec::new(), Vec::new());
        for input in inputs {
            if input.path.is_dir() {
                let folder = Folder::read(&input.path)?;
                self.dependencies.extend(folder.listed);
                if folder.sources.is_empty() && !input.is_only_assets() {
                    let path = input.path.display();
                    return Err(Error::new(format!("{path} holds no C, assembly or IR files")));
                }
                code.extend(folder.sources.iter().map(|path| Input::new(path)));
                paths.extend(folder.assets);
                projects.push(&input.path);
            } else if input.is_only_assets() {
                paths.push(input.path.clone());
            } else {
                code.push(input.clone());
            }
        }
        if code.is_empty() {
            return Err(Error::new("these are all assets; name a source file or a project folder"));
        }
        if paths.is_empty() && projects.is_empty() {
            let Some(folder) = project_around(&code[0].path)? else { return Ok((code, None)) };
            self.dependencies.extend(folder.listed);
            paths = folder.assets;
        }

        let converted = self.convert_assets(&paths)?;
        // Headers outlive the build, as the built-in ones do. These are a few lines for each asset.
        let own = [(C_HEADER, &converted.c_header), (ASSEMBLY_HEADER, &converted.assembly_header)];
        let own = own.map(|(name, text)| (name, &*text.clone().leak()));
        self.runtime.headers = [self.runtime.headers, &own].concat().leak();
        for project in projects {
            editor::refresh(project, self.runtime.headers);
        }
        Ok((code, Some(converted).filter(|_| !paths.is_empty())))
    }

    /// No asset may take a library function's name, since the linker would send its calls to the asset.
    pub fn convert_assets(&mut self, paths: &[PathBuf]) -> Result<Converted> {
        let libc = library::built_in(self.runtime)?;
        let is_in_libc = |name: &str| libc.iter().any(|libc| libc.archive.find(name).is_some());
        let front = self.front_options(Kind::Source(Language::C));
        let mut convert = |is_in_c: &dyn Fn(&str) -> bool| {
            assets::convert(paths, &mut self.dependencies, &|name| {
                is_in_c(name) || is_in_libc(name)
            })
        };
        let converted = match paths {
            [] => convert(&|_| false),
            _ => cfront::with_names_of(assets::LIBRARY_HEADER, &front, convert),
        };
        converted.or_else(|error| {
            let name = error.path.display().to_string();
            let text = error.offset.and_then(|_| files::read(&error.path).ok());
            let Some((offset, text)) = error.offset.zip(text) else {
                return self.fail(Span::NONE, format!("{name}: {}", error.message));
            };
            let source = self.add_source(name, assets::decode_text(text).into())?;
            let file = self.map.file(source);
            let start = offset.min(file.text().len());
            self.fail(file.span(start..file.text().len().min(start + 1)), error.message)
        })
    }
}

/// A source that is named alone still gets the assets beside it, if it asks for their header.
fn project_around(source: &Path) -> Result<Option<Folder>> {
    let assets = source.with_file_name(ASSET_FOLDER);
    if !Folder::is_source(source) || !assets.is_dir() {
        return Ok(None);
    }
    let text = files::read(source)?;
    let names = |header: &str| memchr::memmem::find(&text, header.as_bytes()).is_some();
    let has_own = source.with_file_name(C_HEADER).exists();
    let wants_ours = names(C_HEADER) && !has_own || names(ASSEMBLY_HEADER);
    wants_ours.then(|| Folder::read(&source.with_file_name("."))).transpose()
}
