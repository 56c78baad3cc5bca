"""Body sites. Ours are the ISIC archive's, and three that it does not tell apart."""

SITES = (
    "face",
    "head/neck",
    "anterior torso",
    "posterior torso",
    "upper extremity",
    "lower extremity",
    "palms/soles",
    "nail",
    "mucosa",
)
NOT_COVERED = ("nail", "mucosa")  # the pipeline and the public collections know neither
# What a search can keep to, with other tables' words. Most publish the face as head/neck.
REGIONS = {
    "face": ("face", "head/neck", "ear", "volto", "viso", "faccia", "testa/collo"),
    "acral": ("palms/soles", "acral", "acral palms or soles", "acrale", "palmi/piante"),
}
