"""A generated glTF model with one of each thing that an export has to carry, or to mend."""

import base64
import io
import json

import numpy as np
from PIL import Image

CORNERS = [[-0.5, -0.5, 0], [0.5, -0.5, 0], [0.5, 0.5, 0], [-0.5, 0.5, 0]]
UVS = [[0, 1], [1, 1], [1, 0], [0, 0]]
SPECULAR_GLOSSINESS = "KHR_materials_pbrSpecularGlossiness"


def quarters(colors, kind="PNG", side=8, **options):
    """The file of a picture with one colour in each quarter."""
    pixels = np.array(colors, np.uint8).reshape(2, 2, -1).repeat(side, 0).repeat(side, 1)
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, kind, **options)
    return file.getvalue()


FLAG = [[200, 30, 30], [30, 200, 30], [30, 30, 200], [220, 220, 220]]
IMAGES = {
    "flag": quarters(FLAG, "JPEG"),
    "dirt": quarters([[90] * 3, [255] * 3, [255] * 3, [140] * 3]),
    "gloss": quarters([[250, 120, 40, 255], [9, 9, 9, 0], [40, 120, 250, 128], [99, 99, 99, 200]]),
    "lace": quarters([[*FLAG[1], alpha] for alpha in (0, 255, 255, 0)], "WEBP", lossless=True),
}


def data_uri(data):
    return "data:application/octet-stream;base64," + base64.b64encode(data).decode()


class Document(dict):
    def add(self, kind, **item):
        self.setdefault(kind, []).append(item)
        return len(self[kind]) - 1

    def accessor(self, values, dtype="<f4"):
        array = np.array(values, dtype).reshape(len(values), -1)
        buffer = self.add("buffers", uri=data_uri(array.tobytes()), byteLength=array.nbytes)
        return self.add(
            "accessors",
            bufferView=self.add("bufferViews", buffer=buffer, byteLength=array.nbytes),
            componentType={"<f4": 5126, "<u2": 5123}[dtype],
            count=len(array),
            type="SCALAR" if array.shape[1] == 1 else f"VEC{array.shape[1]}",
        )

    def texture(self, name):
        image = self.add("images", name=name, uri=data_uri(IMAGES[name]))
        return {"index": self.add("textures", source=image)}

    def material(self, name, color=(1, 1, 1), texture=None, **rest):
        core = {"baseColorFactor": [*color, 1], "metallicFactor": 0}
        core |= {"baseColorTexture": self.texture(texture)} if texture else {}
        return self.add("materials", name=name, pbrMetallicRoughness=core, **rest)

    def square(self, name, material, primitive=None, **attributes):
        attributes = {
            key: self.accessor(values, "<u2" if key == "JOINTS_0" else "<f4")
            for key, values in {"POSITION": CORNERS, **attributes}.items()
        }
        indices = self.accessor([0, 1, 2, 0, 2, 3], "<u2")
        square = {"attributes": attributes, "indices": indices, "material": material}
        return self.add("meshes", name=name, primitives=[square | (primitive or {})])

    def root(self, name, x, y, **node):
        index = self.add("nodes", name=name, translation=[x, y, 0], **node)
        self["scenes"][0]["nodes"].append(index)
        return index


def add_panels(model):
    flag = model.material("flag", texture="flag", occlusionTexture=model.texture("dirt"))
    night = {"mappings": [{"variants": [0], "material": model.material("night", (0.1, 0.1, 0.6))}]}
    varied = {"extensions": {"KHR_materials_variants": night}}
    panel = model.square("panel", flag, TEXCOORD_0=UVS, NORMAL=4 * [[0, 0, 1]])
    door = model.add("nodes", name="door", mesh=panel, rotation=[0, 0, 0.3, 1])
    model.root("frame", -1.2, 1.2, children=[door], scale=[0.9, 0.7, 1])
    model.root("twin", 0, 1.2, mesh=panel)
    model.root("label", 0, 0.6, mesh=model.square("label", flag, varied, TEXCOORD_0=UVS))
    glossy = {"specularGlossinessTexture": model.texture("gloss"), "diffuseFactor": [0.2] * 3 + [1]}
    glossy = model.add("materials", name="glossy", extensions={SPECULAR_GLOSSINESS: glossy})
    model.root("glossy", 1.2, 1.2, mesh=model.square("glossy", glossy, TEXCOORD_0=UVS))
    lace = model.material("lace", texture="lace", alphaMode="MASK", doubleSided=True)
    lace = model.square("lace", lace, TEXCOORD_0=UVS)
    model.root("lace", 1.2, 0, mesh=lace, rotation=[0, 1, 0, 0])
    # None of these vectors would pass the validator.
    worn = model.square(
        "worn",
        model.material("worn"),
        NORMAL=[[0, 0, 0], [0, 0, 3], [0, 0, 0.2], [0, 0, 1]],
        TANGENT=[[0, 0, 0, 0], [2, 0, 0, 0.5], [1, 0, 0, 1], [1, 0, 0, 1]],
        COLOR_0=[[2, 0, 0], [0, 1, -1], [0, 0, 1], [1, 1, 1]],
    )
    model.root("worn", -1.2, 0, mesh=worn, scale=[-1, 1, 1])
    bare = model.square("bare", model.material("bare", (0.8, 0.5, 0.1)), varied)
    copies = {
        "TRANSLATION": model.accessor([[-0.3, 0, 0], [0.3, 0, 0]]),
        "ROTATION": model.accessor([[0, 0, 1, 2], [0, 0, 0, 0]]),
        "SCALE": model.accessor([[0.3] * 3, [0.5] * 3]),
    }
    copies = {"EXT_mesh_gpu_instancing": {"attributes": copies}}
    model.root("tiles", 1.2, -1.2, mesh=bare, extensions=copies)
    model.root("sign", 0, 0, mesh=model.square("sign", model.material("sign", (0.7, 0.7, 0.7))))


def add_motion(model):
    skin = model.material("skin", (0.1, 0.6, 0.6))
    joints = [model.root("hip", -1.2, -1.2), model.root("knee", -1.2, -1.2)]
    limb = model.square(
        "limb", skin, JOINTS_0=2 * [[0] * 4] + 2 * [[1] * 4], WEIGHTS_0=4 * [[1, 0, 0, 0]]
    )
    model.root("limb", 9, 9, mesh=limb, skin=model.add("skins", joints=joints))
    bulge = {"targets": [{"POSITION": model.accessor([[0.6, 0, 0]] + 3 * [[0, 0, 0]])}]}
    face = model.root("face", 0, -1.2, mesh=model.square("face", skin, bulge))
    times = model.accessor([0, 1])
    outputs = model.accessor([[0, 0, 0, 1], [0, 0, 0.6, 0.8]]), model.accessor([0, 1])
    targets = {"node": joints[1], "path": "rotation"}, {"node": face, "path": "weights"}
    model.add(
        "animations",
        name="bend",
        samplers=[{"input": times, "output": output} for output in outputs],
        channels=[{"sampler": i, "target": target} for i, target in enumerate(targets)],
    )


def oddity_gltf():
    """The text of a .gltf file: nine places in a wall that faces +Z, 1.2 apart."""
    model = Document(asset={"version": "2.0", "copyright": "© Odd Works"}, scenes=[{"nodes": []}])
    add_panels(model)
    add_motion(model)
    light = {"type": "spot", "color": [2, 1, 1], "intensity": 0.01}
    light["spot"] = {"innerConeAngle": 1.6, "outerConeAngle": 1.6}
    model["extensions"] = {
        "KHR_materials_variants": {"variants": [{"name": "Night"}]},
        "KHR_lights_punctual": {"lights": [light]},
    }
    model.root("lamp", 0, 3, extensions={"KHR_lights_punctual": {"light": 0}})
    lens = model.add("cameras", type="orthographic", orthographic={"ymag": 2})
    model.root("plan", 0, 0, camera=lens)
    return json.dumps(model)
