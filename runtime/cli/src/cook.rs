//! `rubble cook`.

use std::io::Write;
use std::path::{Path, PathBuf};

use clap::Args;
use rubble::{Building, Error, World};

use crate::{DONE, ModelFlags, Outcome, check};

#[derive(Args)]
pub struct Options {
    /// A .gltf or .glb file.
    model: PathBuf,
    /// Where to write it [default: beside the model, ending in .rubble].
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Take only this node and those under it.
    #[arg(long, value_name = "NAME")]
    node: Option<String>,
    /// Leave out the model's own triangles, for a server.
    #[arg(long)]
    no_meshes: bool,
    #[command(flatten)]
    flags: ModelFlags,
}

/// Writes beside `path`, and gives the file that name once it is whole.
fn write(path: &Path, bytes: &[u8]) -> std::io::Result<()> {
    let folder = Path::new(".").join(path).with_file_name("");
    let mut draft =
        tempfile::Builder::new().prefix(".rubble-").make_in(folder, |draft| std::fs::File::create_new(draft))?;
    draft.write_all(bytes)?;
    draft.persist(path).map(drop).map_err(|failed| failed.error)
}

pub fn run(Options { model, output, node, no_meshes, flags }: Options) -> Outcome {
    let output = output.unwrap_or_else(|| model.with_extension("rubble"));
    if output.canonicalize().is_ok_and(|output| model.canonicalize().is_ok_and(|model| model == output)) {
        return Err(Error::Input(format!("{} is named twice, and would be written over", output.display())));
    }
    let mut building = Building::from_gltf(&model)?.reinforce(true).keep_meshes(!no_meshes);
    building = flags.scale.into_iter().fold(building, Building::scale);
    building = flags.hollow.into_iter().fold(building, Building::hollow);
    building = flags.material.into_iter().fold(building, Building::material);
    building = node.into_iter().fold(building, Building::node);
    let site = World::builder().threads(1).empty()?.site();
    let bytes = site.cook(&building, |_| {})?;
    // What is written is known to open and to be accepted.
    let prepared = site.prepare(&Building::from_cooked_bytes(&bytes)?, |_| {})?;
    write(&output, &bytes).map_err(|error| Error::Write(format!("could not write {}: {error}", output.display())))?;
    check::tell(&model.display().to_string(), prepared.preparation());
    let members: usize = prepared.preparation().nodes.iter().map(|node| node.members.len()).sum();
    Ok((
        format!(
            "{}: {members} members, {} bytes\n",
            crate::terminal::plain(&output.display().to_string()),
            bytes.len()
        ),
        DONE,
    ))
}
