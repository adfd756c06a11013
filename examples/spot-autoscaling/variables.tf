variable "image" {
  description = "The image to run. Changing it is a release."
  type        = string
  default     = "public.ecr.aws/nginx/nginx:1.28"
}

variable "private_subnet_ids" {
  description = "Subnets for the tasks, with a route to the image's registry."
  type        = list(string)
}

variable "spot_percent" {
  description = "The share of tasks, beyond the first, that run on Spot."
  type        = number
  default     = 75
}

variable "autoscale" {
  description = "False holds the service at two tasks."
  type        = bool
  default     = true
}
