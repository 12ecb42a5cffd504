"""The codes of faults and held rows. Programs branch on these, never on a message's words.

A fault needs one only if some code treats it apart. Offices store the codes of rows, so never rename those.
"""

from typing import Literal

# Why a parcel's row is held.
HoldCode = Literal[
    # Its id cannot be trusted to name a parcel.
    "no_parcel_id",
    "not_a_parcel_id",
    "damaged_id",
    "id_too_long",
    "right_of_way",
    # It cannot be read, or told from another row.
    "faulty_row",
    "bad_cell",
    "repeated_id",
    "unclear_status",
    # Its class.
    "no_class",
    "no_assessors_table",
    "no_assessors_row",
    "unknown_label",
    "unclear_class",
    "use_not_in_pack",
    "unknown_district",
    # Its figures.
    "no_dwelling_units",
    "no_impervious_area",
    "no_lot_area",
    "not_measured",
    "zero_area",
    "far_below_table",
    "overlapping_parcels",
    "area_over_lot",
    "unclear_shared_area",
    # The records kept on it.
    "unclear_start",
    "unclear_credit",
    "unclear_accounts",
    "held_with_its_account",
]

FaultCode = Literal[
    # What the pack or the period lacks.
    "no_article",
    "no_value",
    "no_rate",
    "no_billing_period",
    "target_below_base",
    "depths_of_another_duration",
    "no_storm_depths",
    "no_storm_distribution",
    # Tables, maps and mappings.
    "no_column",
    "no_chosen_column",
    "unread_gravel",
    "unclear_column",
    "unknown_value",
    "rows_in_doubt",
    "unclear_date_order",
    "no_class_column",
    "no_units_column",
    "no_area_column",
    "no_map_id",
    "no_ids_in_common",
    "no_surfaces",
    "not_a_map",
    "several_layers",
    "unclear_surface_type",
    "unclear_surface_field",
    "no_crs",
    "bad_crs",
    "not_hourly_rain",
    "several_stations",
    "unclear_rain_unit",
    "cut_short",
    # Rolls, and lists of what was billed.
    "not_a_roll",
    "no_id_column",
    "several_periods",
    "several_services",
    "no_layout_setting",
    "unknown_layout_setting",
    # Sites.
    "no_key",
    "repeated_name",
    "unknown_surface",
    "unused_secondary",
    "no_project_date",
    "no_county",
    "no_pre_catchment",
    "no_post_catchment",
    "no_discharge_points",
    "bad_answer",
    "cannot_be_sized",
    "size_decides_nothing",
    # Cases.
    "impossible_event",
    # Running an office.
    "no_office",
    "office_exists",
    "office_not_moved",
    "another_offices_database",
    "port_unusable",
    "bad_url",
    "bad_seal",
    "damaged_backup",
    "damaged_backup_key",
    "no_backup_key",
]

Code = Literal["", HoldCode, FaultCode]
