package names

// AnnotationNotBesideStock marks a controller that is not installed beside the stock operator.
const AnnotationNotBesideStock = "tailsyncer.dev/not-beside-stock"
