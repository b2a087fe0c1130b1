package main

import (
	"strconv"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// objectsFor builds all that a shelf should have, from nothing. There is no code to update any of it.
func objectsFor(shelf *Shelf) []client.Object {
	objects := []client.Object{deploymentFor(shelf), serviceFor(shelf, "server", 8080)}
	if !shelf.Spec.isHeadless() {
		objects = append(objects, serviceFor(shelf, "viewer", 3000))
	}
	return objects
}

func labelsFor(shelf *Shelf) map[string]string {
	return map[string]string{"app": "shelf", "shelf": shelf.Name}
}

func serviceFor(shelf *Shelf, part string, port int32) *corev1.Service {
	return &corev1.Service{
		ObjectMeta: metav1.ObjectMeta{Name: shelf.Name + "-" + part, Namespace: shelf.Namespace, Labels: labelsFor(shelf)},
		Spec:       corev1.ServiceSpec{Selector: labelsFor(shelf), Ports: []corev1.ServicePort{{Port: port}}},
	}
}

func deploymentFor(shelf *Shelf) *appsv1.Deployment {
	labels := labelsFor(shelf)
	return &appsv1.Deployment{
		ObjectMeta: metav1.ObjectMeta{Name: shelf.Name, Namespace: shelf.Namespace, Labels: labels},
		Spec: appsv1.DeploymentSpec{
			Selector: &metav1.LabelSelector{MatchLabels: labels},
			Template: corev1.PodTemplateSpec{
				ObjectMeta: metav1.ObjectMeta{Labels: labels},
				Spec:       podFor(shelf.Spec),
			},
		},
	}
}

func podFor(spec ShelfSpec) corev1.PodSpec {
	server := corev1.Container{
		Name:  "server",
		Image: "example.com/shelf/server:1",
		Ports: []corev1.ContainerPort{{ContainerPort: 8080}},
	}
	if spec.Headless != nil {
		server.Env = []corev1.EnvVar{{Name: "HEADLESS", Value: strconv.FormatBool(*spec.Headless)}}
	}
	if spec.isHeadless() {
		return corev1.PodSpec{Containers: []corev1.Container{server}}
	}
	viewer := corev1.Container{
		Name:         "viewer",
		Image:        "example.com/shelf/viewer:1",
		VolumeMounts: []corev1.VolumeMount{{Name: "pages", MountPath: "/var/cache/pages"}},
	}
	pages := corev1.Volume{Name: "pages", VolumeSource: corev1.VolumeSource{EmptyDir: &corev1.EmptyDirVolumeSource{}}}
	return corev1.PodSpec{Containers: []corev1.Container{server, viewer}, Volumes: []corev1.Volume{pages}}
}
