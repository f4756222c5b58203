//! Derives who waits for whom from the jobs' declarations.

use crate::Error;
use crate::resource::Claim;

pub(crate) struct Declared {
    pub(crate) name: &'static str,
    pub(crate) claims: Vec<Claim>,
}

pub(crate) struct Plan {
    /// For each job, those that wait for it.
    pub(crate) followers: Vec<Vec<usize>>,
    /// An order in which one thread may run the jobs.
    pub(crate) sequence: Vec<usize>,
}

pub(crate) fn plan(jobs: &[Declared], orders: &[(&'static str, &'static str)]) -> Result<Plan, Error> {
    let mut leaders = vec![Vec::new(); jobs.len()];
    for (index, job) in jobs.iter().enumerate() {
        let repeats = |at: usize| job.claims[..at].iter().any(|other| other.resource == job.claims[at].resource);
        if (0..job.claims.len()).any(repeats) {
            return Err(Error::RepeatedResource(job.name));
        }
        if jobs[..index].iter().any(|other| other.name == job.name) {
            return Err(Error::DuplicateJob(job.name));
        }
        leaders[index].extend((0..index).filter(|&earlier| conflict(&jobs[earlier], job)));
    }
    let find = |name: &'static str| jobs.iter().position(|job| job.name == name).ok_or(Error::UnknownJob(name));
    for &(first, then) in orders {
        leaders[find(then)?].push(find(first)?);
    }

    let mut sequence = Vec::new();
    let mut followers = vec![Vec::new(); jobs.len()];
    for job in 0..jobs.len() {
        place(job, &leaders, &mut Vec::new(), &mut sequence)
            .map_err(|cycle| Error::Cycle(cycle.iter().map(|&job| jobs[job].name).collect()))?;
        leaders[job].iter().for_each(|&leader| followers[leader].push(job));
    }
    Ok(Plan { followers, sequence })
}

fn conflict(a: &Declared, b: &Declared) -> bool {
    a.claims.iter().any(|x| b.claims.iter().any(|y| x.resource == y.resource && (x.writes || y.writes)))
}

/// Appends `job` after all that it waits for, or returns the cycle that makes this impossible.
fn place(job: usize, leaders: &[Vec<usize>], path: &mut Vec<usize>, placed: &mut Vec<usize>) -> Result<(), Vec<usize>> {
    if let Some(start) = path.iter().position(|&waiting| waiting == job) {
        return Err(path[start..].iter().rev().copied().collect());
    }
    if !placed.contains(&job) {
        path.push(job);
        for &leader in &leaders[job] {
            place(leader, leaders, path, placed)?;
        }
        path.pop();
        placed.push(job);
    }
    Ok(())
}
