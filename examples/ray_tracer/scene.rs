//! Spheres, and the light that a ray brings back from them.

use asc_vf::prelude::*;

use crate::vector::Vec3;

const MOST_BOUNCES: u32 = 5;
const SUN: Vec3 = Vec3([0.48, 0.8, -0.36]);

#[derive(Clone, Copy, KernelType)]
pub enum Material {
    Matte(Vec3),
    Mirror { tint: Vec3 },
    Chequered { light: Vec3, dark: Vec3 },
}

#[derive(Clone, Copy, KernelType)]
pub struct Sphere {
    pub centre: Vec3,
    pub radius: f32,
    pub material: Material,
}

#[derive(Clone, Copy, KernelType)]
pub struct Ray {
    pub origin: Vec3,
    /// Its length is one.
    pub direction: Vec3,
}

#[derive(Clone, Copy, KernelType)]
struct Hit {
    distance: f32,
    point: Vec3,
    normal: Vec3,
    material: Material,
}

#[derive(Clone, Copy, KernelType)]
pub struct Scene(pub [Sphere; 4]);

#[callee]
impl Sphere {
    fn hit(&self, ray: Ray) -> Option<Hit> {
        let to_centre = self.centre - ray.origin;
        let along = to_centre.dot(ray.direction);
        let depth = self.radius * self.radius - (to_centre.dot(to_centre) - along * along);
        let distance = (depth > 0.0)
            .then(|| along - depth.sqrt())
            .filter(|&d| d > 0.01)?;
        let point = ray.origin + ray.direction * distance;
        let (normal, material) = ((point - self.centre).unit(), self.material);
        Some(Hit {
            distance,
            point,
            normal,
            material,
        })
    }
}

#[callee]
impl Scene {
    fn nearest(&self, ray: Ray) -> Option<Hit> {
        let hits = self.0.iter().map(|sphere| sphere.hit(ray));
        hits.fold(None, |nearest: Option<Hit>, hit| {
            let is_nearer = |hit: &Hit| nearest.map_or(true, |best| hit.distance < best.distance);
            hit.filter(is_nearer).or(nearest)
        })
    }

    fn sunlight(&self, hit: Hit) -> f32 {
        let ray = Ray {
            origin: hit.point,
            direction: SUN,
        };
        match self.0.iter().any(|sphere| sphere.hit(ray).is_some()) {
            true => 0.2,
            false => 0.2 + 0.8 * hit.normal.dot(SUN).max(0.0),
        }
    }

    pub fn trace(&self, mut ray: Ray) -> Vec3 {
        let mut carried = Vec3([1.0; 3]);
        for _ in 0..MOST_BOUNCES {
            let Some(hit) = self.nearest(ray) else { break };
            let colour = match hit.material {
                Material::Matte(colour) => colour,
                Material::Chequered { light, dark } => {
                    let [x, _, z] = hit.point.0.map(|part| part.floor() as i32);
                    if (x + z) % 2 == 0 { light } else { dark }
                }
                Material::Mirror { tint } => {
                    let direction =
                        ray.direction - hit.normal * (2.0 * ray.direction.dot(hit.normal));
                    (ray, carried) = (
                        Ray {
                            origin: hit.point,
                            direction,
                        },
                        carried * tint,
                    );
                    continue;
                }
            };
            return carried * colour * self.sunlight(hit);
        }
        let height = ray.direction.0[1].max(0.0);
        carried * (Vec3([0.85, 0.9, 1.0]) - Vec3([0.7, 0.5, 0.1]) * height)
    }
}
