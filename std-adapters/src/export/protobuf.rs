//! The parts of Foxglove's Protobuf schemas that the export uses. The names and numbers are those of
//! <https://docs.foxglove.dev/docs/sdk/schemas>.
//!
//! Each message is declared once, for both its encoder and the descriptor that a viewer reads it by.

use prost::Message;
use prost_types::field_descriptor_proto::{Label, Type};
use prost_types::{
    DescriptorProto, EnumDescriptorProto, EnumValueDescriptorProto, FieldDescriptorProto,
    FileDescriptorProto, FileDescriptorSet,
};

trait Described {
    const TYPE: Type;
    const NAME: Option<&str> = None;
    const LABEL: Label = Label::Optional;
}

macro_rules! scalars {
    ($($rust:ty = $type:ident),+) => {$(
        impl Described for $rust {
            const TYPE: Type = Type::$type;
        }
    )+};
}

type Bytes = Vec<u8>;

scalars!(
    f64 = Double,
    bool = Bool,
    String = String,
    i64 = Int64,
    i32 = Int32,
    u32 = Fixed32,
    Bytes = Bytes
);

impl<T: Described> Described for Option<T> {
    const TYPE: Type = T::TYPE;
    const NAME: Option<&str> = T::NAME;
}

impl<T: Described> Described for Vec<T> {
    const TYPE: Type = T::TYPE;
    const NAME: Option<&str> = T::NAME;
    const LABEL: Label = Label::Repeated;
}

fn field<T: Described>(name: &str, number: i32) -> FieldDescriptorProto {
    FieldDescriptorProto {
        name: Some(name.trim_start_matches("r#").into()),
        number: Some(number),
        label: Some(T::LABEL as i32),
        r#type: Some(T::TYPE as i32),
        type_name: T::NAME.map(String::from),
        ..FieldDescriptorProto::default()
    }
}

macro_rules! package {
    ($function:ident, $package:literal, $($name:ident {
        $($field:ident: $rust:ident $(<$inner:ident>)? = $number:tt ($($kind:ident),+),)+
    })+) => {
        $(
            #[derive(Clone, PartialEq, Message)]
            pub(super) struct $name {
                $(#[prost($($kind,)+ tag = $number)] pub(super) $field: $rust $(<$inner>)?,)+
            }

            impl Described for $name {
                const TYPE: Type = Type::Message;
                const NAME: Option<&str> = Some(concat!(".", $package, ".", stringify!($name)));
            }
        )+

        fn $function(name: &str, dependency: &[&str]) -> FileDescriptorProto {
            FileDescriptorProto {
                name: Some(name.into()),
                package: Some($package.into()),
                dependency: dependency.iter().map(|&name| name.into()).collect(),
                message_type: vec![$(DescriptorProto {
                    name: Some(stringify!($name).into()),
                    field: vec![$(field::<$rust $(<$inner>)?>(stringify!($field), $number)),+],
                    ..DescriptorProto::default()
                }),+],
                syntax: Some("proto3".into()),
                ..FileDescriptorProto::default()
            }
        }
    };
}

package! {
    well_known, "google.protobuf",
    Timestamp { seconds: i64 = 1 (int64), nanos: i32 = 2 (int32), }
}

package! {
    foxglove, "foxglove",
    Vector3 { x: f64 = 1 (double), y: f64 = 2 (double), z: f64 = 3 (double), }
    Quaternion { x: f64 = 1 (double), y: f64 = 2 (double), z: f64 = 3 (double), w: f64 = 4 (double), }
    Color { r: f64 = 1 (double), g: f64 = 2 (double), b: f64 = 3 (double), a: f64 = 4 (double), }
    Pose {
        position: Option<Vector3> = 1 (message, optional),
        orientation: Option<Quaternion> = 2 (message, optional),
    }
    FrameTransform {
        timestamp: Option<Timestamp> = 1 (message, optional),
        parent_frame_id: String = 2 (string),
        child_frame_id: String = 3 (string),
        translation: Option<Vector3> = 4 (message, optional),
        rotation: Option<Quaternion> = 5 (message, optional),
    }
    FrameTransforms { transforms: Vec<FrameTransform> = 1 (message, repeated), }
    CubePrimitive {
        pose: Option<Pose> = 1 (message, optional),
        size: Option<Vector3> = 2 (message, optional),
        color: Option<Color> = 3 (message, optional),
    }
    TextPrimitive {
        pose: Option<Pose> = 1 (message, optional),
        billboard: bool = 2 (bool),
        font_size: f64 = 3 (double),
        scale_invariant: bool = 4 (bool),
        color: Option<Color> = 5 (message, optional),
        text: String = 6 (string),
    }
    SceneEntity {
        timestamp: Option<Timestamp> = 1 (message, optional),
        frame_id: String = 2 (string),
        id: String = 3 (string),
        frame_locked: bool = 5 (bool),
        cubes: Vec<CubePrimitive> = 8 (message, repeated),
        texts: Vec<TextPrimitive> = 13 (message, repeated),
    }
    SceneEntityDeletion {
        timestamp: Option<Timestamp> = 1 (message, optional),
        r#type: i32 = 2 (int32),
        id: String = 3 (string),
    }
    SceneUpdate {
        deletions: Vec<SceneEntityDeletion> = 1 (message, repeated),
        entities: Vec<SceneEntity> = 2 (message, repeated),
    }
    PackedElementField {
        name: String = 1 (string),
        offset: u32 = 2 (fixed32),
        r#type: i32 = 3 (int32),
    }
    PointCloud {
        timestamp: Option<Timestamp> = 1 (message, optional),
        frame_id: String = 2 (string),
        pose: Option<Pose> = 3 (message, optional),
        point_stride: u32 = 4 (fixed32),
        fields: Vec<PackedElementField> = 5 (message, repeated),
        data: Bytes = 6 (bytes),
    }
}

/// The values of `SceneEntityDeletion::type`.
pub(super) enum Deletion {
    MatchingId = 0,
    All = 1,
}

/// Those values of `PackedElementField::type` that the export uses.
#[derive(Clone, Copy)]
pub(super) enum NumericType {
    Uint8 = 1,
    Float64 = 8,
}

/// Makes a message's field `type` an enum, whose values count from zero.
fn declare_enum(file: &mut FileDescriptorProto, message: &str, name: &str, values: &[&str]) {
    let value = |(number, name): (i32, &&str)| EnumValueDescriptorProto {
        name: Some((*name).into()),
        number: Some(number),
        options: None,
    };
    for owner in file.message_type.iter_mut().filter(|owner| owner.name() == message) {
        owner.enum_type.push(EnumDescriptorProto {
            name: Some(name.into()),
            value: (0..).zip(values).map(value).collect(),
            ..EnumDescriptorProto::default()
        });
        for field in owner.field.iter_mut().filter(|field| field.name() == "type") {
            field.set_type(Type::Enum);
            field.type_name = Some(format!(".foxglove.{message}.{name}"));
        }
    }
}

/// The schema of every channel.
pub(super) fn descriptors() -> Vec<u8> {
    const TIMESTAMP: &str = "google/protobuf/timestamp.proto";
    const NUMERIC_TYPES: [&str; 9] =
        ["UNKNOWN", "UINT8", "INT8", "UINT16", "INT16", "UINT32", "INT32", "FLOAT32", "FLOAT64"];
    let mut ours = foxglove("usot/foxglove.proto", &[TIMESTAMP]);
    declare_enum(&mut ours, "SceneEntityDeletion", "Type", &["MATCHING_ID", "ALL"]);
    declare_enum(&mut ours, "PackedElementField", "NumericType", &NUMERIC_TYPES);
    FileDescriptorSet { file: vec![well_known(TIMESTAMP, &[]), ours] }.encode_to_vec()
}
